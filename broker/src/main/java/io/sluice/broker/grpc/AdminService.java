package io.sluice.broker.grpc;

import com.google.protobuf.Descriptors.ServiceDescriptor;
import io.sluice.broker.engine.Engine;
import io.sluice.broker.user.Right;
import io.sluice.v1.AdminProto;
import io.sluice.v1.CreateGroupRequest;
import io.sluice.v1.CreateTopicRequest;
import io.sluice.v1.DeleteGroupRequest;
import io.sluice.v1.DeleteTopicRequest;
import io.sluice.v1.DescribeGroupRequest;
import io.sluice.v1.DescribeTopicRequest;
import io.sluice.v1.ListGroupsRequest;
import io.sluice.v1.ListTopicsRequest;
import io.sluice.v1.PauseGroupRequest;
import io.sluice.v1.RedriveRequest;
import io.sluice.v1.SeekGroupRequest;
import io.sluice.v1.SetPolicyRequest;
import io.sluice.v1.SetRetentionRequest;
import io.sluice.v1.UpdateTopicRequest;

/** The methods of {@code sluice.v1.Admin}. */
final class AdminService {
  static final ServiceDescriptor DESCRIPTOR = AdminProto.getDescriptor().findServiceByName("Admin");

  private final TopicAdmin topics;
  private final GroupAdmin groups;
  private final GroupListing listing;

  AdminService(Engine engine) {
    this.topics = new TopicAdmin(engine);
    this.groups = new GroupAdmin(engine);
    this.listing = new GroupListing(engine);
  }

  void bind(Methods.Factory methods) {
    methods
        .of(DESCRIPTOR)
        .unary("CreateTopic", Right.ADMIN, CreateTopicRequest.parser(), topics::create)
        .checking("ListTopics", ListTopicsRequest.parser(), topics::list)
        .unary("DescribeTopic", Right.MONITOR, DescribeTopicRequest.parser(), topics::describe)
        .unary("SetRetention", Right.ADMIN, SetRetentionRequest.parser(), topics::setRetention)
        .unary("UpdateTopic", Right.ADMIN, UpdateTopicRequest.parser(), topics::update)
        .unary("DeleteTopic", Right.ADMIN, DeleteTopicRequest.parser(), topics::delete)
        .checking("CreateGroup", CreateGroupRequest.parser(), groups::create)
        .checking("ListGroups", ListGroupsRequest.parser(), listing::list)
        .unary("DescribeGroup", Right.MONITOR, DescribeGroupRequest.parser(), groups::describe)
        .unary("SetPolicy", Right.ADMIN, SetPolicyRequest.parser(), groups::setPolicy)
        .unary("SeekGroup", Right.ADMIN, SeekGroupRequest.parser(), groups::seek)
        .unary("PauseGroup", Right.ADMIN, PauseGroupRequest.parser(), groups::pause)
        .unary("Redrive", Right.ADMIN, RedriveRequest.parser(), groups::redrive)
        .unary("DeleteGroup", Right.ADMIN, DeleteGroupRequest.parser(), groups::delete);
  }
}
